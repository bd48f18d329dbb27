// A pane's scroller is reversed: 0 is its end, and it stays there by itself.
const NEAR_END = 40;

const scrollerOf = (pane) => pane.querySelector(".scroller");

export function scrollToEnd(pane) {
  scrollerOf(pane).scrollTop = 0;
}

/** Make a change without moving what someone who has scrolled up is reading. */
export function keepingPlace(pane, change) {
  const scroller = scrollerOf(pane);
  if (-scroller.scrollTop < NEAR_END) {
    change();
    scroller.scrollTop = 0;
    return;
  }
  const height = scroller.scrollHeight;
  change();
  scroller.scrollTop -= scroller.scrollHeight - height;
}

/** A card that is taller than the pane is read from its top, where the files are. */
export function showStartOfTallCard(pane) {
  const scroller = scrollerOf(pane);
  const last = pane.querySelector(".messages > .message:last-of-type:has(.card)");
  if (scroller.scrollTop === 0 && last?.offsetHeight > scroller.clientHeight) last.scrollIntoView();
}
