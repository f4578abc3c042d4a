// Draws triangles with a depth buffer. WebGL would be quicker, but remote desktops and clusters often lack it.

const AMBIENT = 0.45; // the brightness of a surface seen edge-on
const INSIDE_SHADE = 0.55; // of a wall's inner side, where the mesh is cut open

// For each point, the sum of its triangles' normals, all turned to one side: a coarse mesh folds a thin wall flat.
function normalsOf(points, triangles) {
  const normals = new Float32Array(points.length);
  for (let at = 0; at < triangles.length; at += 3) {
    const a = 3 * triangles[at], b = 3 * triangles[at + 1], c = 3 * triangles[at + 2];
    const ux = points[b] - points[a], uy = points[b + 1] - points[a + 1], uz = points[b + 2] - points[a + 2];
    const vx = points[c] - points[a], vy = points[c + 1] - points[a + 1], vz = points[c + 2] - points[a + 2];
    const x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
    for (const point of [a, b, c]) {
      const side = x * normals[point] + y * normals[point + 1] + z * normals[point + 2] < 0 ? -1 : 1;
      normals[point] += side * x;
      normals[point + 1] += side * y;
      normals[point + 2] += side * z;
    }
  }
  for (let at = 0; at < normals.length; at += 3) {
    const length = Math.hypot(normals[at], normals[at + 1], normals[at + 2]) || 1;
    for (let axis = 0; axis < 3; axis++) normals[at + axis] /= length;
  }
  return normals;
}

// Each point's pixel, depth and brightness. The rows of `view.turn` point right, down and away.
function projected({ points, normals }, view, width, height) {
  const [right, down, away] = view.turn, placed = new Float32Array(points.length / 3 * 4);
  const along = (row, list, at) => row[0] * list[at] + row[1] * list[at + 1] + row[2] * list[at + 2];
  for (let at = 0, to = 0; at < points.length; at += 3, to += 4) {
    placed[to] = width / 2 + view.scale * (along(right, points, at) + view.shift[0]);
    placed[to + 1] = height / 2 + view.scale * (along(down, points, at) + view.shift[1]);
    placed[to + 2] = along(away, points, at);
    placed[to + 3] = AMBIENT + (1 - AMBIENT) * Math.abs(along(away, normals, at));
  }
  return placed;
}

// The thickness (NaN where nothing is) and the brightness at each pixel.
function rasterised(mesh, view, width, height) {
  const { triangles, thickness } = mesh, p = projected(mesh, view, width, height);
  const depths = new Float32Array(width * height).fill(Infinity);
  const values = new Float32Array(width * height).fill(NaN), lights = new Float32Array(width * height);
  let nearest = Infinity, farthest = -Infinity;
  for (let at = 2; at < p.length; at += 4) {
    nearest = Math.min(nearest, p[at]);
    farthest = Math.max(farthest, p[at]);
  }
  const cut = view.cut ? nearest + view.cut * (farthest - nearest) : -Infinity;
  for (let at = 0; at < triangles.length; at += 3) {
    const i = triangles[at], j = triangles[at + 1], k = triangles[at + 2], a = 4 * i, b = 4 * j, c = 4 * k;
    const ux = p[b] - p[a], uy = p[b + 1] - p[a + 1], vx = p[c] - p[a], vy = p[c + 1] - p[a + 1];
    const area = ux * vy - uy * vx, inner = area > 0;
    if (!area || (inner && !view.cut)) continue;
    const left = Math.max(0, Math.ceil(Math.min(p[a], p[b], p[c]))), right = Math.min(width - 1, Math.max(p[a], p[b], p[c]));
    const top = Math.max(0, Math.ceil(Math.min(p[a + 1], p[b + 1], p[c + 1])));
    const bottom = Math.min(height - 1, Math.max(p[a + 1], p[b + 1], p[c + 1]));
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const dx = x - p[a], dy = y - p[a + 1];
        const u = (dx * vy - dy * vx) / area, v = (ux * dy - uy * dx) / area, w = 1 - u - v;
        if (u < -1e-6 || v < -1e-6 || w < -1e-6) continue;
        // An inner side goes back a pixel, so that the outer side of a flat wall shows.
        const pixel = y * width + x, depth = w * p[a + 2] + u * p[b + 2] + v * p[c + 2] + inner / view.scale;
        if (depth < cut || depth >= depths[pixel]) continue;
        depths[pixel] = depth;
        values[pixel] = w * thickness[i] + u * thickness[j] + v * thickness[k];
        lights[pixel] = (w * p[a + 3] + u * p[b + 3] + v * p[c + 3]) * (inner ? INSIDE_SHADE : 1);
      }
    }
  }
  return { values, lights };
}
