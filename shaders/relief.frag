#version 330 core
// Lit from above the viewer's left shoulder, with a line along the slice on display.

uniform float marked;  // where that slice lies across the grid
uniform vec4 mark_ink;
uniform float mark_width;  // in pixels

in vec3 ink;
in vec3 normal;
in float across;

out vec4 colour;

void main() {
  const vec3 light = normalize(vec3(-0.45, -0.6, 0.66));
  vec3 facing = normalize(normal);
  float diffuse = max(dot(facing, light), 0.0);
  float gloss = pow(max(dot(facing, normalize(light + vec3(0.0, 0.0, 1.0))), 0.0), 40.0);
  vec3 lit = ink * (0.35 + 0.7 * diffuse) + 0.1 * diffuse + 0.15 * gloss;
  bool is_marked = abs(across - marked) <= mark_width / 2.0 * fwidth(across);
  colour = is_marked ? mark_ink : vec4(lit, 1.0);
}
