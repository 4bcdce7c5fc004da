package message

// These make notes from outside the catalogue. They go when their last caller has moved to it.

// Caveat says why a value is estimated or unknown.
func Caveat(id, text string) Message { return Message{ID: id, Text: text, level: caveat} }

// Remark says what is worth knowing although every value is exact.
func Remark(id, text string) Message { return Message{ID: id, Text: text, level: remark} }

// Alarm is a caveat that calls for action now.
func Alarm(id, text string) Message { return Message{ID: id, Text: text, level: alarm} }
