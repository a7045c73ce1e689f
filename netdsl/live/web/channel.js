// Sends one message at a time, and the next when its frame has come. So nothing ever piles up.

class Channel {
  constructor(showFrame) {
    this.showFrame = showFrame;
    this.queue = [];
    this.transmit = null;
  }

  open(transmit, greeting) {
    Object.assign(this, { transmit, waiting: false, queue: greeting.map((message) => ({ message })) });
    this.flush();
  }

  close() {
    this.transmit = null;
  }

  // Of neighbours in the queue that have the same `stream`, only the later is sent.
  send(message, stream) {
    if (!this.transmit) return;
    if (stream && this.queue.at(-1)?.stream === stream) this.queue.pop();
    this.queue.push({ message, stream });
    this.flush();
  }

  flush() {
    if (this.waiting || !this.transmit || !this.queue.length) return;
    clearTimeout(this.timer);
    Object.assign(this, { waiting: true, tickAtRepaint: false, repainted: false });
    cancelAnimationFrame(this.animation);
    this.animation = requestAnimationFrame(() => {
      this.repainted = true;
      if (this.tickAtRepaint) this.tick();
    });
    this.transmit(this.queue.shift().message);
  }

  tick() {
    this.send({ do: "tick" }, "tick");
  }

  // Python works on the next frame while this one is shown, but never on more than the screen can show.
  receive(frame) {
    this.waiting = false;
    if (this.queue.length) this.flush();
    else if (frame.again === 0 && this.repainted) this.tick();
    else if (frame.again === 0) this.tickAtRepaint = true;
    else if (frame.again) this.timer = setTimeout(() => this.tick(), frame.again);
    this.showFrame(frame);
  }
}
