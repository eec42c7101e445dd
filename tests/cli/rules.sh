#!/bin/sh
# A rules program for the game in $1. It misbehaves by running the file `mischief`, where there is
# one, ahead of each answer.
#   nim:   take one to three from a heap of ten, or of the book's line; the last one wins
#   cards: each seat gets a hidden card and says `show`; the higher card wins
#   match: both choose `heads` or `tails` at once, twice; seat 0 wins if the last two are equal
#   bid:   both name a number up to 30 at once; the higher wins
game=$1 games=0
number() { value=${line#*\"$1\":} && value=${value%%[,\}]*}; }
ask() { printf '{"seat":%s,"view":%s,"legal_moves":[%s]}' "$1" "$2" "$3"; }
nim() {
    case $heap in
    0) echo "{\"over\":{\"score\":$seat,\"reason\":\"took the last\"},\"picture\":\"<b>none\"}" && return ;;
    1) moves='"1"' ;;
    2) moves='"1","2"' ;;
    *) moves='"1","2","3"' ;;
    esac
    printf '{"turn":[' && ask $seat "{\"heap\":$heap,\"wide\":1208925819614629174706177}" "$moves"
    echo "],\"picture\":\"heap of $heap\"}"
}
cards() {
    first=$((seed % 1000)) second=$((seed / 1000 % 1000))
    case $turns in
    2) echo "{\"over\":{\"score\":$((first >= second)),\"margin\":$((first - second))}}" ;;
    *) printf '{"turn":[' && ask $seat "{\"card\":$((seat ? second : first))}" '"show"' && echo "],\"picture\":\"secret\"}" ;;
    esac
}
match() {
    case $turns$line in
    2*heads*tails* | 2*tails*heads*) echo '{"over":{"score":0}}' ;;
    2*) echo '{"over":{"score":1}}' ;;
    *) printf '{"turn":[' && ask 0 null '"heads","tails"' && printf , && ask 1 null '"heads","tails"' && echo ']}' ;;
    esac
}
bid() {
    bids=${bids:-$(seq -s , -f '"%g"' 30)}
    [ $turns = 0 ] && printf '{"turn":[' && ask 0 null "$bids" && printf , && ask 1 null "$bids" && echo ']}' && return
    first=${line#*\"move\":\"} second=${line##*\"move\":\"}
    echo "{\"over\":{\"score\":$((${first%%\"*} > ${second%%\"*}))}}"
}
while read -r line; do
    case $line in
    *'"quit"'*) exit ;;
    *'"hello"'*)
        turns=-1 size=10
        case $line in *'"heap":'*) number heap && size=$value ;; esac
        [ -f mischief ] && . ./mischief
        hidden=$([ "$game" = cards ] && echo true || echo false)
        echo "{\"name\":\"${name:-$game}\",\"hidden\":$hidden,\"sides\":[\"Ann\",\"Bo\"],\"margin_unit\":\"pips\"}"
        continue
        ;;
    *'"new_game"'*)
        number seed && seed=$value seat=0 turns=0 heap=$size games=$((games + 1))
        number start
        case $value in
        null) ;;
        *[!0-9\"]*) echo '{"error":"that is no heap"}' && continue ;;
        *) value=${value#\"} && heap=${value%\"} ;;
        esac
        ;;
    *)
        seat=$((1 - seat)) turns=$((turns + 1))
        [ "$game" = nim ] && number move && value=${value#\"} && heap=$((heap - ${value%\"}))
        ;;
    esac
    [ -f mischief ] && . ./mischief
    $game
done
