// A picture opens large; its link is the original's download.
const lightbox = document.getElementById("lightbox");

document.addEventListener("click", (event) => {
  if (event.target.matches("#lightbox, #lightbox img")) return lightbox.close();
  const link = event.target.closest(".picture");
  if (!link) return;
  event.preventDefault();
  const { src, alt } = link.querySelector("img");
  Object.assign(lightbox.querySelector("img"), { src, alt });
  lightbox.querySelector("b").textContent = alt;
  lightbox.querySelector("a").href = link.href;
  lightbox.showModal();
});
