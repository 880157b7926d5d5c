// The style sheet of <fairdice-board>. site.py puts the real one, made from this folder, in this file's place.

export const BOARD_STYLE = "";
