#version 330 core
// The surface as a staircase along the top edges of its pixels: for each column a tread, and a riser
// to the next unless either is a gap. Corners fall on whole target pixels, so the line is crisp at
// every zoom.

uniform isampler2D rows;
uniform vec2 origin;
uniform vec2 zoom;
uniform vec2 target_size;
uniform float thickness;
uniform float outline;  // how far the line is grown on every side

void main() {
  int column = gl_InstanceID / 2;
  bool is_riser = gl_InstanceID % 2 == 1;
  int row = texelFetch(rows, ivec2(column, 0), 0).r;
  int next = column + 1 < textureSize(rows, 0).x ? texelFetch(rows, ivec2(column + 1, 0), 0).r : -1;
  if (row < 0 || (is_riser && (next < 0 || next == row))) {
    gl_Position = vec4(0.0);
    return;
  }

  vec2 low = floor(origin + zoom * vec2(column, row) + 0.5);
  vec2 after = floor(origin + zoom * vec2(column + 1, next) + 0.5);
  vec2 high = vec2(max(after.x, low.x + 1.0), low.y + thickness);
  if (is_riser) {
    // It stands in the lower of the two columns, above that column's own pixel.
    float left = next > row ? after.x : high.x - 1.0;
    high = vec2(left + 1.0, max(low.y, after.y));
    low = vec2(left, min(low.y, after.y) + 1.0);
  }
  vec2 corner = mix(low - outline, high + outline, vec2(gl_VertexID % 2, gl_VertexID / 2));
  gl_Position = vec4(2.0 * corner / target_size - 1.0, 0.0, 1.0);
}
