\ Say which system this is. Programs test for this word to choose their code for Gforth.
: gforth ( -- )
    ." pathforth " s" pathforth" environment? drop type
    ." , which follows Gforth " s" gforth" environment? drop type ;
