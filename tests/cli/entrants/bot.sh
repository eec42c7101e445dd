sleep 9 &
kill $!
while read -r line; do
    case $line in
    *legal_moves*)
        notes=$(mktemp)
        echo "$line" > "$notes"
        cat "$notes" | sed 's/.*legal_moves//; s/"\].*//; s/.*"//' | sed 's/.*/{"move":"&"}/'
        rm "$notes"
        ;;
    *) echo '{}' ;;
    esac
done
