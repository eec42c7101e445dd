#!/bin/sh
# A rules program of $1 seats whose payoffs are $2. Each seat picks a number from 1 to 3 in turn,
# the last seat first, and then all pick again at once. A seat's points are its picks and its luck.
# The file `mischief` may change any answer.
seats=$1 payoffs=$2

luck() { luck=$((seed / ($1 + 1) % 4)); }

mover() {
    luck "$1"
    list="$list${list:+,}{\"seat\":$1,\"view\":{\"luck\":$luck},\"legal_moves\":[\"1\",\"2\",\"3\"]}"
}

points() {
    luck "$1"
    eval "own=\$((picks$1 + luck))"
    [ "$payoffs" = shared ] && own=$total
    list="$list${list:+,}$own"
}

each_seat() {
    seat=0
    while [ $seat -lt "$seats" ]; do
        "$1" $seat
        seat=$((seat + 1))
    done
}

forget() { eval "picks$1=0"; }

while read -r line; do
    list=
    case $line in
    *'"type":"quit"'*) exit ;;
    *'"type":"hello"'*)
        answer="{\"name\":\"picks\",\"players\":$seats,\"payoffs\":\"$payoffs\",\"hidden\":true,\"points_range\":[2,96]}"
        ;;
    *)
        case $line in *'"type":"new_game"'*)
            seed=${line#*\"seed\":} && seed=${seed%%,*}
            turns=-1 total=0
            each_seat forget
            ;;
        esac
        rest=$line
        while [ "$rest" != "${rest#*\"seat\":}" ]; do
            rest=${rest#*\"seat\":}
            pick=${rest#*\"move\":\"} && pick=${pick%%\"*}
            eval "picks${rest%%,*}=\$((picks${rest%%,*} + pick))"
            total=$((total + pick))
        done
        turns=$((turns + 1))
        if [ $turns -lt "$seats" ]; then
            mover $((seats - 1 - turns)) && answer="{\"turn\":[$list]"
        elif [ $turns = "$seats" ]; then
            each_seat mover && answer="{\"turn\":[$list]"
        else
            each_seat points && answer="{\"over\":{\"points\":[$list],\"reason\":\"counted\"}"
        fi
        answer="$answer,\"picture\":\"picked $total\"}"
        ;;
    esac
    [ -f mischief ] && . ./mischief
    echo "$answer"
done
