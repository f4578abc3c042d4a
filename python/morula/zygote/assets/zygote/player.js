// The time slider, which moves the picture and the curves' cursors together.

const FRAME_MS = 110;
const slider = part("time");
const cursors = data.curves.map((curve) => addCurves(curve, show));
let playing;

function show(index) {
  const [flag, minutes] = [data.columns.flag[index], data.columns.time_min[index]];
  const remark = flag ? `${data.flags[flag]}: not measured` : data.columns.corrected[index] ? "Checked by a person" : "";
  slider.value = index;
  part("now").value = `Frame ${times[index]}${minutes === null ? "" : `, ${(minutes / 60).toFixed(1)} h`}`;
  Object.assign(part("flag"), { textContent: remark, hidden: !remark });
  for (const move of cursors) move(index);
  drawPicture(data.pictures[index], part("outlines").checked);
}

part("key").append(...OUTLINES.toReversed().map(({ colour, name }) => swatch(colour, name)));
part("curve-key").append(
  swatch("#1c2330", "The frame shown"),
  swatch(UNMEASURED, "Not measured"),
  "The first pronucleus is the nearest to the centre.",
);
slider.max = times.length - 1;
slider.oninput = part("outlines").onchange = () => show(slider.valueAsNumber);
part("play").onclick = () => {
  playing = playing ? clearInterval(playing) : setInterval(() => show((slider.valueAsNumber + 1) % times.length), FRAME_MS);
  part("play").textContent = playing ? "Pause" : "Play";
};

// Open where there is most to see: in the middle of the frames with pronuclei.
const withPronuclei = [...times.keys()].filter((index) => data.columns.pn_count[index]);
show(withPronuclei[withPronuclei.length >> 1] ?? 0);
