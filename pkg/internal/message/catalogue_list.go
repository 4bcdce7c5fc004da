package message

// similarNote stands for the notes that a List leaves out because their id already has too many different texts.
// The List gives it the id and the level of those notes.
var similarNote = define1(statement, "similar-note",
	"A similar problem ({id}) was found, with other details. Run the command for one node to see its details.", text("id"))
