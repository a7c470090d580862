\ The xt of the newest word, even while it is compiled.
: latestxt ( -- xt ) latestnt dup if name>interpret then ;

\ The same as LATESTXT.
: lastxt ( -- xt ) latestxt ;

\ The newest word, or 0 if it has no name.
: latest ( -- nt ) latestnt >name ;

\ The same as NAME>INTERPRET.
: name>int ( nt -- xt ) name>interpret ;

\ The same as NAME>INTERPRET.
: name?int ( nt -- xt ) name>interpret ;

\ The same as NAME>COMPILE.
: name>comp ( nt -- x xt ) name>compile ;

\ The same as >NAME.
: xt>name ( xt -- nt ) >name ;

\ The name token for an xt, and whether it has one.
: look ( xt -- nt flag ) >name dup 0<> ;

\ Print a word's name and a space.
: id. ( nt -- ) name>string type space ;

\ The same as ID.
: .id ( nt -- ) id. ;

\ The same as ID.
: .name ( nt -- ) id. ;

\ What a word does while compiling: run xt on x.
: comp' ( "name" -- x xt ) (') name>compile ;

\ Compile code that pushes what COMP' gives.
: [comp'] ( "name" -- ) comp' swap lit, lit, ; immediate compile-only

\ Compile code that does what COMP' gave.
: postpone, ( x xt -- ) dup ['] execute = if drop else swap lit, then compile, ;
