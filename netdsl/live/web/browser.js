// The page in a tab of its own, talking to `netdsl live` over a WebSocket.

const DISPLACED = 4000; // another tab has taken over
const RETRY = 2000;
const page = mount(document.getElementById("netdsl"));

function dial() {
  const socket = new WebSocket(location.href.replace(/^http/, "ws").replace(/#.*/, ""));
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  socket.onopen = () => page.connect((message) => socket.send(JSON.stringify(message)), dark);
  socket.onmessage = ({ data }) => page.receive(JSON.parse(data));
  socket.onclose = ({ code }) => {
    page.disconnect(code === DISPLACED ? "displaced" : "lost");
    if (code !== DISPLACED) setTimeout(dial, RETRY);
  };
}

page.reclaim = dial;
addEventListener("beforeunload", (event) => page.holdsOnlyCopy() && event.preventDefault());
page.app.focus();
dial();
