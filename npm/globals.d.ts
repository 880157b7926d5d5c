declare global {
  interface HTMLElementTagNameMap {
    "fairdice-board": FairdiceBoard;
  }
  interface GlobalEventHandlersEventMap {
    "fairdice-turn": CustomEvent<Turn>;
    "fairdice-result": CustomEvent<Result>;
    "fairdice-error": CustomEvent<Problem>;
    "fairdice-change": CustomEvent<null>;
  }
}
