// Puts each Bokeh plot in its slot, and reads clicks, strokes and the zoom from it.

const STILL_PIXELS = 5

class Canvases {
  constructor(root, shelf, holders, actions) {
    Object.assign(this, {root, shelf, holders})
    // Bokeh's own tap event would skip the second of two quick clicks, and overtake the other actions.
    let down = null
    root.addEventListener("pointerdown", (event) => (down = {event, slot: event.target.closest("[data-tap]")}), true)
    root.addEventListener("pointerup", (event) => {
      const slot = down?.slot, view = slot && plotView(slot)
      const still = down && Math.hypot(event.clientX - down.event.clientX, event.clientY - down.event.clientY) < STILL_PIXELS
      down = null
      if (!view || !still || event.button !== 0 || !slot.isConnected) return
      const at = placeOf(event, view)
      if (at.every(Number.isFinite)) actions.from(slot, [...JSON.parse(slot.dataset.tap), ...at])
    }, true)
    watchPencil(root, actions)
  }

  slot(name) {
    return this.root.querySelector(`[data-slot="${name}"]`)
  }

  place() {
    for (const [name, holder] of Object.entries(this.holders)) {
      const slot = this.slot(name), parent = slot ?? this.shelf
      if (holder.parentNode === parent) continue
      parent.append(holder)
      // Bokeh may have laid the plot out at no size while it was hidden, and then misses its return.
      if (slot) plotView(slot)?.invalidate_layout()
    }
  }

  useTool(type) {
    for (const slot of this.root.querySelectorAll("[data-slot]")) {
      plotView(slot)?.model.toolbar.tools.find((tool) => tool.type === type).do.emit()
    }
  }

  // The step and the window of each canvas, which only the browser knows.
  screen() {
    const views = [...this.root.querySelectorAll("[data-slot]")].map((slot) => [slot.dataset.slot, plotView(slot)?.model])
    return Object.fromEntries(views.filter(([, plot]) => plot).map(([name, plot]) => {
      const {x_range: x, y_range: y} = plot, step = sourceOf(plot, "stops").step ?? -1
      const window = [x.min, y.min, x.max, y.max]
      return [name, [step < 0 ? null : step, window.every(Number.isFinite) ? window : null]]
    }))
  }
}

// A stroke is sent piece by piece, each time that it enters another cell.
function watchPencil(root, actions) {
  let last = null
  const draw = (event) => {
    const slot = event.target.closest("[data-stroke]"), view = slot && plotView(slot)
    const at = view ? placeOf(event, view) : [NaN], isNew = event.type === "pointerdown"
    if (isNew) last = null
    if (!at.every(Number.isFinite) || event.buttons !== 1 || !(isNew || last)) return
    event.stopPropagation()  // Bokeh would pan.
    if (isNew) slot.setPointerCapture(event.pointerId)
    else if (String(at.map(Math.round)) === String(last.map(Math.round))) return
    actions.from(slot, [...JSON.parse(slot.dataset.stroke), isNew, ...(last ?? at), ...at])
    last = at
  }
  for (const kind of ["pointerdown", "pointermove"]) root.addEventListener(kind, draw, true)
  root.addEventListener("pointerup", () => (last = null))
}

function placeOf(event, view) {
  const box = view.canvas_view.el.getBoundingClientRect(), {x_scale, y_scale} = view.frame
  return [x_scale.invert(event.clientX - box.left), y_scale.invert(event.clientY - box.top)]
}

const plotView = (slot) => Bokeh.index.find_one_by_id(slot.dataset.plot)
const sourceOf = (plot, kind) => plot.renderers.find((each) => each.data_source.name.endsWith(`-${kind}`)).data_source
