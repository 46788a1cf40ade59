// Shows a tree of [tag, attributes, ...children]. Strings become text nodes, so they never run as HTML.

const SVG_TAGS = ["svg", "path"]
const USERS_OWN = {textarea: "style", details: "open"}

function create(child) {
  if (typeof child === "string") return document.createTextNode("")
  const [name] = child
  return SVG_TAGS.includes(name) ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name)
}

// Nodes are kept where they can be, and with them the focus and the scroll position.
function fits(node, child) {
  if (typeof child === "string") return node?.nodeName === "#text"
  return node?.localName === child[0] && node.dataset.key === child[1]["data-key"]
}

function patch(parent, children) {
  children.forEach((child, index) => {
    let node = parent.childNodes[index]
    if (!fits(node, child)) {
      const fresh = create(child)
      node ? node.replaceWith(fresh) : parent.append(fresh)
      node = fresh
    }
    if (typeof child === "string") {
      if (node.data !== child) node.data = child
      return
    }
    const [, attributes, ...inner] = child
    for (const old of node.getAttributeNames()) {
      if (!(old in attributes) && USERS_OWN[node.localName] !== old) node.removeAttribute(old)
    }
    for (const [key, value] of Object.entries(attributes)) {
      if (node.getAttribute(key) !== value) node.setAttribute(key, value)
    }
    // A slot holds a plot, which is not part of the tree. Nor is what a script draws itself.
    if (!("data-slot" in attributes || "data-own" in attributes)) patch(node, inner)
  })
  while (parent.childNodes.length > children.length) parent.lastChild.remove()
}
