export { button, checkScreen, IS_FIREFOX, pick, restyle, screenshots, toast } from "./browser.mjs";
export { callApi, freePort, startDemo, startServer } from "./server.mjs";
