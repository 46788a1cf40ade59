// The page or notebook round the explorer: its fonts, keys, theme, address and connection.

const OWNS_ARROWS = "input:not([type=checkbox], [type=file], [type=range]), textarea, [contenteditable], pre"
const OWNS_ARROWS_BY_TAB = "[type=range], select"
// Browsers ignore or refuse more than 100 changes of the address in 10 seconds.
const ADDRESS_LIMIT = {changes: 80, milliseconds: 10_000}

for (const [weight, text] of Object.entries(FONTS)) {
  document.fonts.add(new FontFace("Roboto", Uint8Array.from(atob(text), (each) => each.charCodeAt(0)), {weight}))
}

function watchKeys(root, actions, ownsPage, signal) {
  // A slider, a list or a group of buttons keeps the arrows for someone who came by the Tab key, and gives them up after a click.
  let clicked = []
  document.addEventListener("pointerdown", (event) => (clicked = event.composedPath()), {capture: true, signal})
  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") clicked = []
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key]
    if (!direction || event.altKey || event.ctrlKey || event.metaKey || root.inert) return
    const path = event.composedPath(), tabbed = !clicked.includes(path[0])
    // A notebook may hold several explorers, so there the keys go to the one in use.
    const inUse = ownsPage || path.includes(root) || root.matches(":hover")
    if (!inUse || path.some((node) => node.matches?.(OWNS_ARROWS))) return
    if (tabbed && path[0].matches?.(OWNS_ARROWS_BY_TAB)) return
    event.preventDefault()
    event.stopPropagation()
    if (tabbed && path[0].parentNode?.matches?.("[data-group]")) {
      const buttons = [...path[0].parentNode.children]
      buttons.at((buttons.indexOf(path[0]) + direction) % buttons.length).focus()
    } else {
      actions.add("shell", ["move", direction])
    }
  }, {capture: true, signal})
}

function followTheme(root, actions, signal) {
  function report() {
    const {jpThemeLight, vscodeThemeKind} = document.body.dataset
    if (!jpThemeLight && !vscodeThemeKind) return
    const dark = jpThemeLight ? jpThemeLight === "false" : !vscodeThemeKind.includes("light")
    if (String(dark) !== root.firstChild.dataset.dark) actions.add("shell", ["dark", dark])
  }
  const observer = new MutationObserver(report)
  observer.observe(document.body, {attributeFilter: ["data-jp-theme-light", "data-vscode-theme-kind"]})
  signal.addEventListener("abort", () => observer.disconnect())
  report()
}

function addressKeeper() {
  let times = [], shown = null, timer = null
  return function keep(query) {
    clearTimeout(timer)
    if (query === shown) return
    times = times.filter((time) => performance.now() - time < ADDRESS_LIMIT.milliseconds)
    if (times.length >= ADDRESS_LIMIT.changes) return (timer = setTimeout(keep, 200, query))
    times.push(performance.now())
    history.replaceState(null, "", location.pathname + (shown = query))
  }
}

function announceLostServer(root, ownsPage) {
  const kept = ownsPage ? " Once it runs again, Reload brings this view back." : ""
  const notice = document.createElement("div")
  const show = (text) => patch(notice, [
    ["div", {class: "banner is-error", role: "alert"}, ["span", {class: "grow"}, text + kept], ["button", {class: "button filled"}, "Reload"]],
  ])
  Object.assign(notice, {className: "lost", style: root.firstChild.style.cssText})
  notice.onclick = ({target}) => target.matches("button") && fetch(location.href, {method: "HEAD"}).then(
    () => location.reload(),
    () => show("The server does not answer yet."),
  )
  show("The connection to the server is lost, so this page no longer responds.")
  root.inert = true
  root.after(notice)
}
