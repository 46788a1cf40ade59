// What the user does, on its way to Python. One batch travels at a time, which keeps the order, and lets a
// slow server catch up: whatever is done meanwhile goes in the next batch.

class Actions {
  constructor(send, changed) {
    Object.assign(this, {send, changed, waiting: [], sent: [], id: null})
  }

  // `control` keeps what the user put in it until the action is answered. So does the promise wait.
  add(scope, action, control = null) {
    return new Promise((resolve) => {
      this.waiting.push({message: [scope, ...action], control, resolve})
      this.flush()
    })
  }

  from(node, action, control = null) {
    return this.add(scopeOf(node), action, control)
  }

  flush() {
    if (!this.sent.length && this.waiting.length) {
      this.sent = this.waiting.splice(0)
      this.id = Math.random().toString(36)
      this.send(JSON.stringify({id: this.id, actions: this.sent.map((each) => each.message)}))
    }
    this.changed()
  }

  answer(id) {
    if (id === this.id) for (const each of this.sent.splice(0)) each.resolve()
    this.flush()
  }

  awaits(control) {
    return [...this.sent, ...this.waiting].some((each) => each.control === control)
  }

  get idle() {
    return !this.sent.length
  }
}

const scopeOf = (node) => node.closest("[data-scope]").dataset.scope
