status:
  containerStatuses:
  - lastState:
      terminated:
        exitCode: 137
        finishedAt: "2026-12-25T02:12:09Z"
        reason: OOMKilled
    name: app
    restartCount: 3
  phase: Running
