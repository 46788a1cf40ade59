// Shows a tree of [tag, attributes, ...children]. Strings become text nodes, so they never run as HTML.

function patch(parent, children) {
  children.forEach((child, index) => {
    const name = typeof child === "string" ? "#text" : child[0].toUpperCase()
    let node = parent.childNodes[index]
    // Nodes are kept where they can be, and with them the focus and the scroll position.
    if (node?.nodeName !== name) {
      const fresh = name === "#text" ? document.createTextNode("") : document.createElement(name)
      node ? node.replaceWith(fresh) : parent.append(fresh)
      node = fresh
    }
    if (name === "#text") {
      if (node.data !== child) node.data = child
      return
    }
    const [, attributes, ...inner] = child
    for (const old of node.getAttributeNames()) {
      if (!(old in attributes) && old !== "open") node.removeAttribute(old)
    }
    for (const [key, value] of Object.entries(attributes)) {
      if (node.getAttribute(key) !== value) node.setAttribute(key, value)
    }
    patch(node, inner)
    if (name === "SELECT") node.value = node.dataset.value
  })
  while (parent.childNodes.length > children.length) parent.lastChild.remove()
}

async function copy(button) {
  const source = button.parentNode.querySelector("pre")
  try {
    await navigator.clipboard.writeText(source.textContent)
    button.textContent = "Copied"
  } catch {
    getSelection().selectAllChildren(source)
    button.textContent = "Press Ctrl+C"
  }
  setTimeout(() => (button.textContent = "Copy"), 1500)
}

export function render({model}) {
  const root = document.createElement("div")
  root.className = "markup"
  const draw = () => patch(root, JSON.parse(model.tree))
  model.on("tree", draw)
  draw()
  root.addEventListener("click", ({target}) => {
    const actor = target.closest("[data-action]")
    if (actor) model.send_msg(actor.dataset.action)
    else if (target.matches(".copy")) copy(target)
  })
  root.addEventListener("change", ({target}) => model.send_msg(JSON.stringify([target.dataset.change, target.value])))
  return root
}
