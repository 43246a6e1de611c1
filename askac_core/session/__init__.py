"""A run that can be rewound, changed and forked, with its record, its file and its store."""
