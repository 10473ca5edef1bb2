#version 330 core
// The height map as a mesh: a strip of two triangles for each square of its grid. A square that
// touches a gap is left out.

uniform sampler2D grid;  // a colour, and a row or -1
uniform vec3 to_world;   // from a step along the grid, a step across it, and a row
uniform vec3 centre;     // in the grid's units
uniform mat3 turn;       // from the world to right, down and towards the eye
uniform vec2 zoom;

out vec3 ink;
out vec3 normal;
out float across;

vec4 node(ivec2 place) {
  return texelFetch(grid, clamp(place, ivec2(0), textureSize(grid, 0) - 1), 0);
}

// In rows for each step, from the nodes on either side that are no gaps.
float slope(ivec2 place, ivec2 step) {
  float own = node(place).a;
  float before = node(place - step).a;
  float after = node(place + step).a;
  return ((after < 0.0 ? own : after) - (before < 0.0 ? own : before)) / 2.0;
}

void main() {
  int squares = textureSize(grid, 0).x - 1;
  ivec2 corner = ivec2(gl_InstanceID % squares, gl_InstanceID / squares);
  ivec2 place = corner + ivec2(gl_VertexID % 2, gl_VertexID / 2);
  float least = min(min(node(corner).a, node(corner + ivec2(1, 0)).a),
                    min(node(corner + ivec2(0, 1)).a, node(corner + 1).a));
  ink = node(place).rgb;
  across = float(place.y);
  vec2 rise = vec2(slope(place, ivec2(1, 0)), slope(place, ivec2(0, 1))) * to_world.z / to_world.xy;
  normal = turn * vec3(-rise, 1.0);
  vec3 seen = turn * ((vec3(place, node(place).a) - centre) * to_world);
  gl_Position = least < 0.0 ? vec4(0.0) : vec4(seen.xy * zoom, -seen.z, 1.0);
}
