// Arrow keys, and the address bar.

const OWNS_ARROWS = "input, textarea, select, [contenteditable], pre"
// These keep the arrows for someone who came by the Tab key, and give them up after a click.
const GROUPS = "[role=tablist], .MuiToggleButtonGroup-root"

export function render({model, view}) {
  let tabbed = false
  const onPointer = () => (tabbed = false)

  function onKey(event) {
    tabbed ||= event.key === "Tab"
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key]
    if (!direction || event.altKey || event.ctrlKey || event.metaKey) return
    const path = event.composedPath()
    const explorer = view.parent.el
    // A notebook may hold several explorers, so there the keys go to the one in use.
    const inUse = model.owns_page || path.includes(explorer) || explorer.matches(":hover")
    if (!inUse || path.some((node) => node.matches?.(tabbed ? `${OWNS_ARROWS}, ${GROUPS}` : OWNS_ARROWS))) return
    event.preventDefault()
    event.stopPropagation()
    model.send_msg(direction)
  }
  document.addEventListener("keydown", onKey, true)
  document.addEventListener("pointerdown", onPointer, true)
  model.on("remove", () => {
    document.removeEventListener("keydown", onKey, true)
    document.removeEventListener("pointerdown", onPointer, true)
  })

  const showQuery = () => model.owns_page && history.replaceState(null, "", location.pathname + model.query)
  model.on("query", showQuery)
  showQuery()
}
