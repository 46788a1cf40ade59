// Plays a walk or a decode history on the canvas and in the token strip. Python hears of the step when it rests.

const LONGEST_PLAY = 12000

class Stepper {
  constructor(root, controls, plotOf) {
    Object.assign(this, {root, controls, plotOf, playing: null, timer: null, shown: null, replay: new ReplayStrip()})
    root.addEventListener("input", ({target}) => {
      if (!target.closest(".transport")) return
      this.stop()
      this.show()
    })
  }

  toggle() {
    const slider = this.root.querySelector(".transport input"), last = Number(slider.max)
    if (this.playing) return this.rest()
    const goTo = (step) => {
      slider.value = step
      this.controls.edited.add(slider)
      this.show()
    }
    this.playing = slider
    goTo(slider.valueAsNumber < last ? slider.valueAsNumber : 0)
    const pace = Math.min(Math.max(LONGEST_PLAY / last, 30), slider.closest("[data-history]") ? 400 : 160)
    this.timer = setInterval(() => (slider.valueAsNumber < last ? goTo(slider.valueAsNumber + 1) : this.rest()), pace)
  }

  stop() {
    clearInterval(this.timer)
    this.playing = null
  }

  rest() {
    const slider = this.playing
    this.stop()
    if (slider?.isConnected) this.controls.commit(slider)
    this.show()
  }

  show() {
    if (this.playing && !this.playing.isConnected) this.stop()
    const bar = this.root.querySelector(".transport"), step = bar ? this.showBar(bar) : -1
    this.root.classList.toggle("in-frame", step >= 0 && "history" in bar.dataset)
    for (const slot of this.root.querySelectorAll("[data-slot]")) {
      const plot = this.plotOf(slot), own = slot.dataset.slot === bar?.dataset.canvas ? step : -1
      if (!plot || (sourceOf(plot, "stops").step ?? -1) === own) continue
      sourceOf(plot, "stops").step = own
      for (const kind of ["stops", "lines", "strokes", "marks"]) sourceOf(plot, kind).change.emit()
    }
  }

  // Returns the step, where -1 is the whole walk.
  showBar(bar) {
    const [play, slider, caption] = [".play", "input", "output"].map((part) => bar.querySelector(part))
    const at = slider.valueAsNumber, last = Number(slider.max)
    const step = this.controls.isUsers(slider) ? (at < last ? at : -1) : Number(bar.dataset.step ?? -1)
    const {history, tokens, key} = bar.dataset, token = tokens?.split(" ")[at]
    if (history) {
      this.replay.load(history)
      this.replay.show(this.root.querySelector(".tokens.of-frame"), step)
    }
    const walked = token ? `Step ${at} of ${last} · ${isNaN(token) ? "" : "cell "}${token}` : "No steps"
    caption.textContent = slider.ariaValueText = history ? this.replay.caption(step) : walked
    play.ariaLabel = play.title = this.playing ? "Pause" : history ? "Play the decode" : "Play the walk"
    play.classList.toggle("playing", Boolean(this.playing))
    this.showTokens(key, history ? -1 : step)
    return step
  }

  showTokens(key, step) {
    const strip = this.root.querySelector(".tokens.of-result")
    if (!strip) return
    strip.querySelector(".current")?.classList.remove("current")
    strip.children[step]?.classList.add("current")
    const shown = `${key} ${step}`, focus = strip.children[step] ?? strip.querySelector(".bad")
    if (shown !== this.shown) strip.scrollLeft = focus ? focus.offsetLeft - strip.clientWidth / 2 : 0
    this.shown = shown
  }
}
