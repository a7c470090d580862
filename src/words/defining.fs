\ Define a word that gives the address of u new bytes.
: buffer: ( u "name" -- ) create allot ;

\ The xt that the deferred word xt1 runs.
: defer@ ( xt1 -- xt2 ) >body @ ;

\ Make the deferred word xt1 run xt2.
: defer! ( xt2 xt1 -- ) >body ! ;
