// Arrow keys, and the address bar.

const OWNS_ARROWS = "input, textarea, select, [contenteditable], [role=combobox], [role=listbox], [role=menu], [role=tablist], pre"

export function render({model, view}) {
  function onKey(event) {
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key]
    if (!direction || event.altKey || event.ctrlKey || event.metaKey) return
    const path = event.composedPath()
    const explorer = view.parent.el
    // A notebook may hold several explorers, so there the keys go to the one in use.
    const inUse = model.owns_page || path.includes(explorer) || explorer.matches(":hover")
    if (!inUse || path.some((node) => node.matches?.(OWNS_ARROWS))) return
    event.preventDefault()
    event.stopPropagation()
    model.send_msg(direction)
  }
  document.addEventListener("keydown", onKey, true)
  model.on("remove", () => document.removeEventListener("keydown", onKey, true))

  const showQuery = () => model.owns_page && history.replaceState(null, "", location.pathname + model.query)
  model.on("query", showQuery)
  showQuery()
}
