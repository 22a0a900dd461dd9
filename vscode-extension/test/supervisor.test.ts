import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import { Supervisor } from "../src/supervisor";

async function runningSupervisor() {
  const events: string[] = [];
  const supervisor = new Supervisor(() => {
    events.push("launched");
    return {
      async stop() {
        await setImmediate();
        events.push("stopped");
      },
    };
  });
  await supervisor.restart();
  return { supervisor, events };
}

test("overlapping restarts collapse into one", async () => {
  const { supervisor, events } = await runningSupervisor();
  await Promise.all([supervisor.restart(), supervisor.restart(), supervisor.restart()]);
  assert.deepEqual(events, ["launched", "stopped", "launched"]);
});

test("shutting down during a restart launches nothing", async () => {
  const { supervisor, events } = await runningSupervisor();
  await Promise.all([supervisor.restart(), supervisor.shutDown()]);
  assert.deepEqual(events, ["launched", "stopped"]);
});
