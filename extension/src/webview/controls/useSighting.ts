import { useLayoutEffect, useRef } from "preact/hooks";

/** Calls `onSight` once its element comes into view, and anew after each change of `key`. */
export function useSighting<Target extends Element>(onSight: () => void, key: unknown) {
  const target = useRef<Target>(null);
  useLayoutEffect(() => {
    const sightings = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      sightings.disconnect();
      onSight();
    });
    if (target.current) sightings.observe(target.current);
    return () => sightings.disconnect();
  }, [key]);
  return target;
}
