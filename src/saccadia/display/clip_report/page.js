// Keeps each chart's cursor and the table's "Now" at the video's time.
for (const section of document.querySelectorAll("section")) {
  const video = section.querySelector("video");
  const chart = section.querySelector(".chart svg");
  const curves = [...chart.querySelectorAll("polyline")].map((line) => Array.from(line.points));
  const cells = section.querySelectorAll(".now");
  const seconds = Number(section.dataset.seconds);

  const show = () => {
    const x = (100 * video.currentTime) / seconds;
    chart.querySelector(".cursor").setAttribute("d", `M${x} 0V100`);
    curves.forEach((points, index) => {
      const point = points.find((each) => each.x >= x) ?? points.at(-1);
      cells[index].textContent = `${Math.round(100 - point.y)}%`;
    });
  };
  const follow = () => {
    show();
    if (!video.paused) requestAnimationFrame(follow);
  };

  video.addEventListener("play", follow);
  video.addEventListener("seeking", show);
  chart.addEventListener("click", (event) => {
    const { left, width } = chart.getBoundingClientRect();
    video.currentTime = (seconds * (event.clientX - left)) / width;
  });
  show();
}
