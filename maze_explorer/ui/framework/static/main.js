// Draws each frame that Python sends, and sends back what the user does.

const ACTORS = "[data-action], [data-tool], .play, .copy, .of-result > .token:not(.tail)"

const openFolds = (root) => [...root.querySelectorAll(".fold:has(> [aria-expanded=true])")]

const problems = (root) => [...root.querySelectorAll("[role=alert], .problem")]

// Room for the result that takes the place of an export's progress.
const MARGIN = 32

// Only boxes within the explorer's shadow root scroll. scrollIntoView would move a notebook too.
function reveal(node) {
  for (let box = node.parentElement; box; box = box.parentElement) {
    const outer = box.getBoundingClientRect(), inner = node.getBoundingClientRect()
    box.scrollTop += Math.min(Math.max(0, inner.bottom + MARGIN - outer.bottom), inner.top - outer.top)
  }
}

// Elements are reused, so when a list reorders, a button does the same to another item. The focus stays with its item.
function keepingFocus(root, redraw) {
  const focused = root.getRootNode().activeElement, action = focused?.dataset.action
  redraw()
  const now = focused?.dataset.action
  if (!action || !now || now === action || JSON.parse(now)[0] !== JSON.parse(action)[0]) return
  root.querySelector(`[data-action="${CSS.escape(action)}"]`)?.focus({preventScroll: true})
}

export function render({model, view, el}) {
  const root = Object.assign(document.createElement("div"), {className: "root"})
  const shelf = Object.assign(document.createElement("div"), {hidden: true})
  el.append(root, shelf)
  let frame = JSON.parse(model.frame)
  const ownsPage = frame.query !== null, keepAddress = addressKeeper(), removed = new AbortController()
  const actions = new Actions(model.send_msg, () => (root.ariaBusy = String(!actions.idle || frame.working)))
  const controls = new Controls(root, actions)
  const holders = Object.fromEntries(model.get_child("plots").map((holder, index) => [frame.canvases[index], holder]))
  const canvases = new Canvases(root, shelf, holders, actions)
  const stepper = new Stepper(root, controls, (slot) => view.model.document.get_model_by_id(slot.dataset.plot))

  function draw() {
    const answered = frame.answers, wasWorking = frame.working, unfolded = new Set(openFolds(root).map((fold) => fold.dataset.key))
    const known = new Set(problems(root).map((each) => each.textContent)), wasExporting = root.querySelector(".exporting")
    frame = JSON.parse(model.frame)
    actions.answer(frame.answers)
    keepingFocus(root, () => patch(root, [frame.tree]))
    const opened = openFolds(root).find((fold) => !unfolded.has(fold.dataset.key))
    if (frame.answers !== answered && opened?.closest(".inspect")) reveal(opened)
    const exporting = root.querySelector(".exporting")
    if (frame.answers !== answered && exporting && !wasExporting) reveal(exporting)
    const problem = frame.answers !== answered || wasWorking ? problems(root).find((each) => !known.has(each.textContent)) : null
    if (problem) reveal(problem)
    canvases.place()
    controls.show()
    stepper.show()
    // Until a visitor acts, the link stays as it came, so that unlocking shows all of it.
    if (ownsPage && (frame.answers || !root.querySelector(".locked"))) keepAddress(frame.query)
  }

  // A click does what its element offered at the press, even if a frame came before the release.
  let pressed = {}
  root.addEventListener("pointerdown", ({target}) => {
    const actor = target.closest(ACTORS)
    pressed = {actor, offer: {...actor?.dataset}}
  })
  root.addEventListener("click", ({target, detail: clicks}) => {
    const actor = target.closest(ACTORS)
    if (!actor || actor.disabled) return
    const {action, tool, withView, frame} = clicks && actor === pressed.actor ? pressed.offer : actor.dataset
    if (tool) return canvases.useTool(tool)
    if (actor.matches(".token")) {
      stepper.rest()
      return actions.from(actor, frame ? ["frame", frame] : ["set", "step", String([...actor.parentNode.children].indexOf(actor))])
    }
    if (actor.role === "tab" || /^\["(frame|play)"/.test(action)) stepper.rest()
    if (!action) return actor.matches(".play") ? stepper.toggle() : copy(actor)
    actions.from(actor, [...JSON.parse(action), ...(withView === undefined ? [] : [canvases.screen()])])
  })
  watchUploads(root, actions)
  watchUnlocking(root)
  model.on("frame", draw)
  model.on("msg:custom", download)
  model.on("remove", () => {
    removed.abort()
    stepper.stop()
  })
  view.model.document.on_event("connection_lost", () => root.inert || announceLostServer(root, ownsPage))
  draw()
  if (!root.querySelector(".bare")) watchKeys(root, actions, ownsPage, removed.signal)
  // Bokeh takes a model that came in a patch for the browser's own, and would send all of it back.
  view.model.document._new_models?.delete(view.model)
  // A server holds back further frames until it hears from the page.
  if (frame.served) model.send_msg(JSON.stringify({id: null, actions: []}))
  if (!ownsPage) followTheme(root, actions, removed.signal)
}
