// Loaded before a test server, so that it listens on loopback only and reaches nothing else.
const dns = require("node:dns");
const net = require("node:net");

const LOOPBACK = "127.0.0.1";
const isLocal = (host) => !host || [LOOPBACK, "localhost", "::1"].includes(host);
const offline = () => Object.assign(new Error("This server stays offline."), { code: "ENOTFOUND" });

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (first, ...rest) {
  const options = typeof first === "object" ? first : { port: Number(first) || 0 };
  listen.call(this, { ...options, host: LOOPBACK }, rest.find((each) => typeof each === "function"));
  return this;
};

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...given) {
  const [first, second] = given.flat();
  const host = typeof first === "object" ? first.host : typeof second === "string" && second;
  if (isLocal(host)) return connect.apply(this, given);
  process.nextTick(() => this.destroy(offline()));
  return this;
};

// Look-ups would leave the machine too.
const refuse = (...given) => process.nextTick(given.at(-1), offline());
const reject = () => Promise.reject(offline());
for (const [api, instead] of [[dns, refuse], [dns.promises, reject]]) {
  const lookup = api.lookup;
  api.lookup = (host, ...rest) => (isLocal(host) ? lookup : instead)(host, ...rest);
  for (const name of Object.keys(api).filter((key) => /^(resolve|reverse)/.test(key))) {
    api[name] = api.Resolver.prototype[name] = instead;
  }
}
require("node:module").syncBuiltinESMExports();
