package message

// Why a CI check did not pass.
var (
	CheckFailed = define2(statement, "check-failed", "The CI check {flag} failed (exit code 2). {reason}", text("flag"), sentence("reason"))

	CheckUndecided = define2(statement, "check-undecided",
		"The CI check {flag} failed (exit code 2), because some of its input is missing. {reason}", text("flag"), sentence("reason"))

	CheckUndecidedOnNode = define3(statement, "check-undecided/node",
		"The CI check {flag} failed (exit code 2), because some of its input is missing for node {node}. {reason}", text("flag"), text("node"), sentence("reason"))
)
