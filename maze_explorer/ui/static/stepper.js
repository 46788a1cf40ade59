// Plays the walk in the browser. Python hears of the step only when the walk comes to rest.

const LONGEST_STRIP = 2000
const STRIP_DELAY = 120

function element(tag, className, parent) {
  return parent.appendChild(Object.assign(document.createElement(tag), {className}))
}

export function render({model, view}) {
  const root = Object.assign(document.createElement("div"), {className: "markup stepper"})
  const bar = element("div", "transport", root)
  const play = element("button", "play", bar)
  const slider = Object.assign(element("input", "", bar), {type: "range", min: 0, ariaLabel: "Step"})
  const caption = element("output", "", bar)
  const strip = Object.assign(element("div", "tokens", root), {ariaLabel: "Tokens", role: "group"})
  let tokens = [], step = -1, timer = null, filling = null
  const scrollTo = (token) => (strip.scrollLeft = token.offsetLeft - strip.offsetLeft - strip.clientWidth / 2)

  function show(next) {
    step = next
    const last = tokens.length - 1, at = step < 0 ? last : Math.min(step, last)
    slider.value = at
    caption.textContent = last < 0 ? "No steps" : `Step ${at} of ${last} · ${isNaN(tokens[at]) ? "" : "cell "}${tokens[at]}`
    slider.ariaValueText = caption.textContent
    strip.querySelector(".current")?.classList.remove("current")
    const token = strip.children[step]
    if (token) {
      token.classList.add("current")
      scrollTo(token)
    }
    const sources = model.source_ids.map((id) => view.model.document?.get_model_by_id(id))
    if (sources[0] && (sources[0].step ?? -1) !== step) {
      sources[0].step = step
      for (const source of sources) source.change.emit()
    }
  }

  function rest() {
    clearInterval(timer)
    timer = null
    play.ariaLabel = play.title = "Play the walk"
    play.classList.remove("playing")
  }

  function commit(next) {
    rest()
    show(next)
    model.step = next
  }

  function fillStrip({roles, tail}) {
    strip.replaceChildren()
    tokens.slice(0, LONGEST_STRIP).forEach((text, index) => {
      const [role, why] = roles[index] ?? ["", ""]
      const token = element("button", `token ${role}`, strip)
      Object.assign(token, {textContent: text, title: `Step ${index} ${why}`.trim(), tabIndex: -1})
      token.onclick = () => commit(index)
    })
    for (const text of tail) element("span", "token tail", strip).textContent = text
    const focus = strip.querySelector(".bad")
    focus ? scrollTo(focus) : (strip.scrollLeft = 0)
    show(step)
  }

  function load() {
    const walk = JSON.parse(model.walk)
    tokens = walk.tokens
    slider.max = Math.max(tokens.length - 1, 0)
    slider.disabled = play.disabled = tokens.length < 2
    bar.style.visibility = tokens.length || walk.roles ? "" : "hidden"
    strip.hidden = !walk.roles
    // Hundreds of tokens are slow to lay out, so the maze is painted first.
    clearTimeout(filling)
    if (walk.roles) filling = setTimeout(fillStrip, STRIP_DELAY, walk)
    rest()
    show(model.step)
  }

  play.onclick = () => {
    if (timer) return commit(step)
    show(step < 0 || step >= tokens.length - 1 ? 0 : step)
    play.ariaLabel = play.title = "Pause"
    play.classList.add("playing")
    const pace = Math.min(Math.max(12000 / tokens.length, 30), 160)
    timer = setInterval(() => (step >= tokens.length - 1 ? commit(-1) : show(step + 1)), pace)
  }
  slider.oninput = () => {
    rest()
    show(slider.valueAsNumber)
  }
  slider.onchange = () => commit(slider.valueAsNumber < tokens.length - 1 ? slider.valueAsNumber : -1)
  model.on("walk", load)
  model.on("step", () => model.step !== step && show(model.step))
  model.on("remove", rest)
  load()
  return root
}
