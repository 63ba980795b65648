import { useLayoutEffect, useRef, useState } from "preact/hooks";

const END_SLACK_PIXELS = 4;

/** Keeps the end in view, unless the user has scrolled up from it. `oldest` is an item's id. */
export function useFollowing(oldest: number | undefined) {
  const scroller = useRef<HTMLElement>(null);
  const position = useRef({ top: 0, following: true });
  const fromEnd = useRef<number>(null);
  const [following, setFollowing] = useState(true);

  function onScroll() {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const atEnd = scrollHeight - scrollTop - clientHeight <= END_SLACK_PIXELS;
    const movedUp = scrollTop < position.current.top;
    const follows = atEnd || (position.current.following && !movedUp);
    position.current = { top: scrollTop, following: follows };
    setFollowing(follows);
  }

  function jump() {
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    onScroll();
  }

  function follow() {
    onScroll(); // the event for a scroll that the user has just made may still be on its way
    if (position.current.following) jump();
  }

  /** What is in view stays there when earlier items come. */
  function keepPlace() {
    const view = scroller.current;
    fromEnd.current = view && view.scrollHeight - view.scrollTop;
  }

  useLayoutEffect(follow);
  useLayoutEffect(() => {
    const view = scroller.current;
    if (view && fromEnd.current !== null) view.scrollTop = view.scrollHeight - fromEnd.current;
    fromEnd.current = null;
  }, [oldest]);
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(follow);
    if (scroller.current) resizes.observe(scroller.current);
    return () => resizes.disconnect();
  }, []);
  return { scroller, following, onScroll, jump, keepPlace };
}
