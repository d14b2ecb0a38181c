// Loaded before Task Master, so that it can reach no other machine whatever its settings say.
const refuse = () => {
  throw new Error("this test runs offline");
};
require("node:net").Socket.prototype.connect = refuse;
globalThis.fetch = async () => refuse();
