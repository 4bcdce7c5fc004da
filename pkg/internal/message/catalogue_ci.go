package message

// Why a CI check did not pass.
var (
	CheckFailed = define2(statement, "check-failed", "{flag} failed. {reason}", text("flag"), sentence("reason"))

	CheckUndecided = define2(statement, "check-undecided",
		"{flag} failed, because some of its input is missing. {reason}", text("flag"), sentence("reason"))

	CheckUndecidedOnNode = define3(statement, "check-undecided/node",
		"{flag} failed, because some of its input is missing for node {node}. {reason}", text("flag"), text("node"), sentence("reason"))
)
