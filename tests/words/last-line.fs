\ The last line of a file is over once REFILL has failed.
: exhaust ( -- ) refill throw ;
exhaust this is never interpreted
