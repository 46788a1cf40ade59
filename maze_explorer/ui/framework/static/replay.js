// A decode history in the token strip. Python sends only the edits from each frame to the next.

class ReplayStrip {
  load(text) {
    if (text === this.text) return
    Object.assign(this, JSON.parse(text), {text, shown: null})
    let tokens = []
    this.frames = this.edits.map((edits) => {
      for (const [start, removed, inserted] of edits) tokens = [...tokens.slice(0, start), ...inserted, ...tokens.slice(start + removed)]
      return tokens
    })
  }

  caption(frame) {
    if (frame < 0) return "Result"
    const state = frame === this.valid[0] ? " · first valid" : this.valid.includes(frame) ? " · valid" : ""
    return `Frame ${frame} of ${this.frames.length - 1}${state}`
  }

  show(strip, frame) {
    if (frame < 0 || (frame === this.shown && strip.firstChild)) return
    this.shown = frame
    const tokens = this.frames[frame], subgoals = new Set(this.subgoals)
    const isNew = (place) => frame > 0 && this.edits[frame].some(([start, , inserted]) => place >= start && place < start + inserted.length)
    patch(strip, tokens.map((token, place) => {
      const kinds = [
        typeof token === "string" ? "mask" : subgoals.has(token) && "subgoal",
        isNew(place) && "current",
        this.isGap(tokens[place - 1], token) && "after-gap",
      ]
      return ["span", {class: ["token", ...kinds].filter(Boolean).join(" ")}, String(token)]
    }))
    const focus = strip.querySelector(".current")
    strip.scrollLeft = focus ? focus.offsetLeft - strip.clientWidth / 2 : frame ? strip.scrollLeft : 0
  }

  isGap(a, b) {
    if (typeof a !== "number" || typeof b !== "number") return false
    const rows = Math.floor(a / this.width) - Math.floor(b / this.width), columns = (a % this.width) - (b % this.width)
    return Math.abs(rows) + Math.abs(columns) > 1
  }
}
