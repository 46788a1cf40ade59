// The browser's own controls. Only a user's event sends an action, and a frame never overwrites a control
// that the user is still editing, or whose last action is still unanswered.

class Controls {
  constructor(root, actions) {
    Object.assign(this, {root, actions, edited: new WeakSet()})
    const on = (kind, handle) =>
      root.addEventListener(kind, (event) => event.target.dataset?.change && handle(event.target, event))
    on("input", (control) => {
      this.edited.add(control)
      if (control.localName === "textarea") this.commit(control)
      labelCounts(root)
    })
    for (const kind of ["change", "focusout"]) on(kind, (control) => this.edited.has(control) && this.commit(control))
    // A drag that ends where it began makes no change event.
    on("pointerup", (control) => control.type === "range" && this.edited.has(control) && this.commit(control))
    on("keydown", (control, event) => control.type === "text" && !event.isComposing && this.onKey(control, event.key))
  }

  onKey(field, key) {
    if (key === "Enter") {
      this.commit(field)
      if (field.dataset.enter) this.actions.from(field, JSON.parse(field.dataset.enter))
    } else if (key === "Escape") {
      this.edited.delete(field)
      this.show()
    }
  }

  commit(control) {
    this.edited.delete(control)
    const value = control.type === "checkbox" ? String(control.checked) : control.value
    this.actions.from(control, [...JSON.parse(control.dataset.change), value], control)
  }

  isUsers(control) {
    return this.edited.has(control) || this.actions.awaits(control)
  }

  show() {
    for (const control of this.root.querySelectorAll("[data-value]")) {
      const {value} = control.dataset
      if (this.isUsers(control)) continue
      if (control.type === "checkbox") control.checked = value === "true"
      else if (control.value !== value) replaceValue(control, value)
    }
    labelCounts(this.root)
  }
}

// Text that is selected in order to type over it stays selected.
function replaceValue(control, value) {
  const selected = control.matches(":focus") && control.selectionStart === 0 && control.selectionEnd === control.value.length
  control.value = value
  if (selected) control.select()
}

function labelCounts(root) {
  for (const count of root.querySelectorAll(".count")) {
    const thumbs = [...count.querySelectorAll("input")], {min, max} = thumbs[0]
    const values = thumbs.map((thumb) => thumb.valueAsNumber), low = Math.min(...values), high = Math.max(...values)
    const share = (value) => (value - min) / (max - min || 1)
    count.querySelector("span").textContent = low === high ? `exactly ${high}` : `${low} to ${high}`
    count.style.cssText = `--from: ${thumbs.length > 1 ? share(low) : 0}; --to: ${share(high)}`
  }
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
