// Browsers start no worker from a file, so there the search runs in a hidden frame instead.
// The offline plugin looks for this file's name, and would otherwise load a script from another host.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(src) {
      super();
      const frame = Object.assign(document.createElement("iframe"), { hidden: true });
      const inner = document.body.appendChild(frame).contentWindow;
      inner.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
      const loaded = new Promise((onload) => {
        inner.document.head.append(Object.assign(document.createElement("script"), { src, onload }));
      });
      this.postMessage = (data) =>
        loaded.then(() => inner.dispatchEvent(new MessageEvent("message", { data })));
    }
  };
}
