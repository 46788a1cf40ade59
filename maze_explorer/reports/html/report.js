// Plays each decode replay. A shape shows from the first number of its data-steps to the second.
for (const figure of document.querySelectorAll(".replay")) {
  const [button, slider, caption] = ["button", "input", "output"].map((name) => figure.querySelector(name))
  const captions = JSON.parse(button.parentNode.dataset.captions), last = captions.length - 1
  let timer = null

  const show = (frame) => {
    slider.value = frame
    caption.textContent = captions[frame]
    for (const shape of figure.querySelectorAll("[data-steps]")) {
      const [from, until] = shape.dataset.steps.split(" ").map(Number)
      shape.setAttribute("display", from <= frame && frame <= until ? "inline" : "none")
    }
  }
  const stop = () => {
    clearInterval(timer)
    timer = null
    button.textContent = "Play"
  }
  slider.oninput = () => {
    stop()
    show(slider.valueAsNumber)
  }
  button.onclick = () => {
    if (timer) return stop()
    show(0)
    button.textContent = "Stop"
    timer = setInterval(() => (slider.valueAsNumber < last ? show(slider.valueAsNumber + 1) : stop()), Math.min(400, 12000 / last))
  }
}
