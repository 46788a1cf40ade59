// Uploads, by a button or a drop, and downloads.

// A notebook's connection breaks at 10 MB a message.
const CHUNK_BYTES = 2_000_000

function encoded(blob) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), {onload: () => resolve(reader.result.split(",").pop()), onerror: reject})
    reader.readAsDataURL(blob)
  })
}

function watchUploads(root, actions) {
  async function send(files, scope, action) {
    const total = files.reduce((sum, file) => sum + file.size, 0)
    try {
      for (const [number, file] of total > MAX_UPLOAD_BYTES ? [] : files.entries()) {
        for (let start = 0; start < file.size; start += CHUNK_BYTES) {
          await actions.add("shell", ["chunk", number, await encoded(file.slice(start, start + CHUNK_BYTES)), total])
        }
      }
    } catch {
      // Python finds the file short, and says so.
    }
    await actions.add(scope, [...JSON.parse(action), files.map((file) => [file.name, file.size])])
  }

  let earlier = Promise.resolve()
  function upload(list, node, action) {
    const files = [...list], scope = scopeOf(node)
    if (files.length) earlier = earlier.then(() => send(files, scope, action))
  }

  root.addEventListener("change", ({target}) => {
    if (!target.dataset.upload) return
    upload(target.files, target, target.dataset.upload)
    target.value = ""
  })
  for (const kind of ["dragover", "drop"]) {
    root.addEventListener(kind, (event) => {
      const zone = event.target.closest("[data-drop]")
      if (!zone || !event.dataTransfer.types.includes("Files")) return
      event.preventDefault()
      event.stopPropagation()
      if (kind === "drop") upload(event.dataTransfer.files, zone, zone.dataset.drop)
    })
  }
}

function download({name, content}) {
  const address = URL.createObjectURL(new Blob([content]))
  Object.assign(document.createElement("a"), {href: address, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(address), 60_000)
}
