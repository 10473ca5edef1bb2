#version 330 core
// Zoom, display range and colour map. The target's first row is the picture's top.

uniform sampler2D image;
uniform sampler2D colour_map;
uniform vec2 origin;  // of the image, in target pixels
uniform vec2 zoom;
uniform vec2 range;   // black and white, as the sampler returns them
uniform bool is_rgb;
uniform bool is_mapped;

out vec4 colour;

const vec3 not_a_number = vec3(0.62, 0.24, 0.52);

vec3 sampled(vec2 place, vec2 size) {
  float least = min(zoom.x, zoom.y);
  if (zoom == vec2(1.0) || least >= 2.0) return texelFetch(image, ivec2(place), 0).rgb;
  if (least > 0.5) return texture(image, place / size).rgb;
  // Four bilinear taps average up to 16 samples, or fine detail would shimmer.
  vec2 down = 0.25 / zoom;
  vec2 up = vec2(down.x, -down.y);
  return 0.25 * (texture(image, (place + down) / size).rgb + texture(image, (place - down) / size).rgb +
                 texture(image, (place + up) / size).rgb + texture(image, (place - up) / size).rgb);
}

void main() {
  vec2 size = vec2(textureSize(image, 0));
  vec2 place = (gl_FragCoord.xy - origin) / zoom;
  if (any(lessThan(place, vec2(0.0))) || any(greaterThanEqual(place, size))) discard;

  vec3 value = sampled(place, size);
  if (!is_rgb) value = value.rrr;
  vec3 level = clamp((value - range.x) / (range.y - range.x), 0.0, 1.0);
  if (is_mapped) {
    float grey = dot(level, vec3(0.299, 0.587, 0.114));
    level = texelFetch(colour_map, ivec2(grey * 255.0 + 0.5, 0), 0).rgb;
  }
  colour = vec4(any(isnan(value)) ? not_a_number : level, 1.0);
}
