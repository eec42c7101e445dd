#![no_main]

joust_fuzz::reader!(joust_bridge::package(), "lin");
