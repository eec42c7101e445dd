#!/bin/sh
# A JSON-lines bot that plays its first legal move. It runs $AT_START once, and $BEFORE ahead of
# each move, which may set another $answer. It adds what it is sent to the file $LOG.
eval "$AT_START"
while read -r line; do
    [ -n "$LOG" ] && printf '%s\n' "$line" >> "$LOG"
    case $line in
    *'"type":"quit"'*) exit ;;
    *'"type":"move"'*)
        move=${line#*\"legal_moves\":\[\"} && move=${move%%\"*}
        eval "$BEFORE"
        [ -n "$answer" ] && echo "$answer" || echo "{\"move\":\"$move\"}"
        ;;
    *) echo '{}' ;;
    esac
done
