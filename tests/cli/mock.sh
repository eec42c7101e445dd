#!/bin/sh
# A UCI engine that shuffles its knights from the standard position. It misbehaves by running
# $AT_START once, $BEFORE ahead of each move and $AFTER behind it.
eval "$AT_START"
while read -r command rest; do
    case $command in
    uci) printf '%b' "id name mock$END\noption name Hash type spin default 1 min 1 max 64$END\nuciok$END\n" ;;
    isready) printf '%b' "readyok$END\n" ;;
    setoption) hash=${rest##* } ;;
    position)
        set -- $rest
        ply=$(($# > 2 ? $# - 2 : 0))
        ;;
    go)
        set -- g1f3 g8f6 f3g1 f6g8
        shift $((ply % 4))
        move=$1
        eval "$BEFORE"
        printf '%b' "bestmove $move$END\n"
        eval "$AFTER"
        ;;
    quit) exit ;;
    esac
done
