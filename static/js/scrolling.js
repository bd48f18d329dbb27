// A pane's scroller is reversed: 0 is its end, and it stays there by itself.
const NEAR_END = 40;

export const scrollerOf = (pane) => pane.querySelector(".scroller");

/** At the newest message, and not merely at the last that has been loaded. */
export const isAtEnd = (pane) => -scrollerOf(pane).scrollTop < NEAR_END && !pane.querySelector(".later");

export function scrollToEnd(pane) {
  scrollerOf(pane).scrollTop = 0;
}

/** The messages of which at least a part is in view. */
export function inView(pane) {
  const { top, bottom } = scrollerOf(pane).getBoundingClientRect();
  return [...pane.querySelectorAll(".messages > .message")].filter((message) => {
    const box = message.getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  });
}

/** Make a change without moving what someone who has scrolled up is reading. */
export function keepingPlace(pane, change) {
  if (isAtEnd(pane)) {
    change();
    scrollToEnd(pane);
    return;
  }
  // Bottoms, because a message loses its heading when an earlier one by its author arrives.
  const marks = inView(pane).map((message) => [message, message.getBoundingClientRect().bottom]);
  change();
  const [message, bottom] = marks.find(([each]) => each.isConnected) ?? [];
  if (message) scrollerOf(pane).scrollTop += message.getBoundingClientRect().bottom - bottom;
}

/** A card that is taller than the pane is read from its top, where the files are. */
export function showStartOfTallCard(pane) {
  const scroller = scrollerOf(pane);
  const last = pane.querySelector(".messages > .message:last-of-type:has(.card)");
  if (scroller.scrollTop === 0 && last?.offsetHeight > scroller.clientHeight) last.scrollIntoView();
}
