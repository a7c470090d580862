\ Compile code that pushes x.
: lit, ( x -- ) postpone literal ;

\ Start compiling, and compile code that pushes x.
: ]l ( x -- ) ] lit, ;

\ The same as LITERAL.
: aliteral ( addr -- ) lit, ; immediate compile-only

\ Internal: what .\" does while compiling.
: (.\") ( "text" -- ) postpone s\" postpone type ;

\ Print a string with backslash escapes.
: .\" ( "text" -- ) ['] s\" execute type ; ' (.\") set-compsem

\ Compile code that pushes a pair.
: 2lit, ( x1 x2 -- ) postpone 2literal ;

\ Compile code that pushes a float.
: flit, ( F: r -- ) postpone fliteral ;

\ Compile code that pushes a copy of a string.
: slit, ( addr u -- ) postpone sliteral ;

\ Start compiling, and compile code that pushes a pair.
: ]2l ( x1 x2 -- ) ] 2lit, ;

\ Start compiling, and compile code that pushes a float.
: ]fl ( F: r -- ) ] flit, ;

\ Internal: compile code that pushes two floats.
: (z-literal) ( F: r1 r2 -- ) fswap flit, flit, ;
