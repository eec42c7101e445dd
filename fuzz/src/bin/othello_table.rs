#![no_main]

joust_fuzz::reader!(joust_othello::package(), "table");
