#![no_main]

joust_fuzz::reader!(joust_chess::package(), "polyglot");
