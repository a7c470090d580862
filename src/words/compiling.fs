\ Compile code that pushes x.
: lit, ( x -- ) postpone literal ;

\ Start compiling, and compile code that pushes x.
: ]l ( x -- ) ] lit, ;

\ The same as LITERAL.
: aliteral ( addr -- ) lit, ; immediate compile-only

\ Compile code that prints a string with backslash escapes, or print it now.
: .\" ( "text" -- )
    state @ if postpone s\" postpone type else ['] s\" execute type then ; immediate
