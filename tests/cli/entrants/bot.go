package main

import (
	"encoding/json"
	"fmt"
	"os"
)

func main() {
	for input := json.NewDecoder(os.Stdin); ; {
		var message struct {
			Moves []string `json:"legal_moves"`
		}
		if input.Decode(&message) != nil {
			return
		} else if count := len(message.Moves); count > 0 {
			fmt.Printf("{\"move\":%q}\n", message.Moves[count-1])
		} else {
			fmt.Println("{}")
		}
	}
}
