#![no_main]

joust_fuzz::reader!(joust_go::package(), "sgf");
