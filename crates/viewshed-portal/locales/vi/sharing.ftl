## Levels

visibility = Quyền xem
share = Chia sẻ
level-everyone = Mọi người
level-restricted = Giới hạn
level-private = Chỉ mình bạn
level-private-other = Chỉ chủ sở hữu
level-nobody = Không ai
level-everyone-hint = Bất kỳ ai trong tổ chức
level-restricted-hint = Chỉ những ai bạn chọn bên dưới
level-private-hint = Không chia sẻ với ai khác
level-everyone-barred = Cần vai trò được phép công bố cho mọi người
level-private-barred = Không có chủ sở hữu nên sẽ không ai xem được

## The sharing sheet

sheet-title = Chia sẻ “{ $name }”
sheet-reading = Đang đọc thông tin chia sẻ…
sheet-read-failed = Chưa đọc được thông tin chia sẻ hiện tại nên chưa thể thay đổi.
sheet-allow = Được sử dụng
sheet-allow-hint = Người vào nhóm hoặc phòng ban trong danh sách cũng sẽ được dùng.
sheet-allow-add = Thêm vào Được sử dụng
sheet-deny = Ẩn với
sheet-deny-hint = Ưu tiên hơn mọi quy tắc khác, ở mọi mức.
sheet-deny-lasting = Sau khi lưu, chỉ người rà soát tuân thủ mới gỡ được.
sheet-deny-add = Thêm vào Ẩn với
sheet-remove = Gỡ { $name }
sheet-show-all = Hiện tất cả { $count } mục
sheet-locked = Đã khóa
sheet-deleted-group = Nhóm đã xóa. Vẫn ẩn với những người từng ở trong nhóm
sheet-deleted-department = Phòng ban đã xóa. Vẫn ẩn với những người từng thuộc phòng ban
sheet-deleted-person = Không còn thuộc tổ chức
sheet-arrival = Cách gửi tới { $name }
sheet-offered = Đề xuất
sheet-pushed = Đặt lên kệ
sheet-saved = Đã lưu chia sẻ
sheet-earlier-saved = Lần lưu trước của bạn đã thành công. Những gì bạn đổi sau đó chưa được lưu.
sheet-blocked-deny = Bị chặn bởi “Ẩn với”
sheet-blocked-inactive = Bị chặn: ngừng hoạt động
sheet-discard = Bỏ các thay đổi?
sheet-discard-detail = Chia sẻ sẽ giữ nguyên như cũ.

impact-gain = { $count } người có thêm quyền xem
impact-lose = { $count } người mất quyền xem
impact-names =
    { $count ->
        [0] { $names }
       *[other] { $names } và { $count } người khác
    }
impact-none = Hiện không ai được thêm hay mất quyền xem.

conflict-title = Có người đã đổi chia sẻ trong lúc bạn chỉnh sửa
conflict-kept = Thay đổi của bạn được giữ cùng với thay đổi của họ. Hãy kiểm tra rồi lưu.
conflict-clash = Không thể giữ cả thay đổi của họ lẫn một thay đổi của bạn. Chưa có gì của bạn được lưu.
conflict-chosen = Lựa chọn và các thay đổi khác của bạn ở bên dưới. Hãy kiểm tra rồi lưu.
conflict-nothing-left = Đây là chia sẻ đang được lưu, và bạn không còn gì cần lưu thêm.
conflict-level = Mức chia sẻ giờ là { $level }
conflict-owner = Chủ sở hữu: { $name }
conflict-allow-added = { $name } giờ được sử dụng
conflict-allow-removed = { $name } không còn trong danh sách “Được sử dụng”
conflict-allow-pushed = Cách gửi tới { $name } đã thay đổi
conflict-deny-added = Giờ đã ẩn với { $name }
conflict-deny-removed = Không còn ẩn với { $name }
clash-level = Ai sẽ được sử dụng?
clash-rule = Áp dụng điều gì cho { $name }?
clash-theirs = Giữ của họ
clash-mine = Dùng của tôi
clash-unlisted = Không có trong “Được sử dụng”

## Who can see it

audience-title = { $count } người xem được
audience-lead = Tính đến lúc này, sau khi áp dụng mọi quy tắc.
audience-empty = Không ai xem được
audience-empty-hint = Tài nguyên bị ẩn với mọi người, hoặc không có chủ sở hữu đang hoạt động và chưa được chia sẻ.
audience-why = Lý do
audience-explain = Giải thích
audience-explain-for = Giải thích cho { $name }
audience-unseen = Bạn có thể rà soát chia sẻ, nhưng nội dung bị ẩn với bạn.
reason-org_wide = Chia sẻ với mọi người
reason-owner = Là chủ sở hữu

## The playground

playground-title = Vì sao một người xem được, hoặc không?
playground-lead = Chọn một người và thử các quy tắc khác. Không có gì ở đây được lưu.
playground-rules = Quy tắc
playground-org-wide = Chia sẻ với mọi người
playground-reset = Đặt lại
playground-trial = Chỉ để thử
playground-try-allow = Thử một quy tắc trong Được sử dụng
playground-try-deny = Thử một quy tắc trong Ẩn với
playground-pick = Chọn một người
playground-pick-hint = Bước đầu tiên có câu trả lời sẽ kết thúc việc kiểm tra.
playground-visible = { $name } xem được
playground-hidden = { $name } không xem được
playground-failed = Không chạy được kiểm tra
playground-changed = Chia sẻ đã thay đổi. Đây là các quy tắc hiện tại.
playground-changed-kept = Chia sẻ đã thay đổi. Đây là các quy tắc hiện tại, cùng những gì bạn đang thử.
playground-steps = Sáu bước
step-inactive = Người này đã ngừng hoạt động?
step-missing = Tài nguyên không tồn tại?
step-deny = Tài nguyên bị ẩn với họ?
step-org_wide = Được chia sẻ với mọi người?
step-owner = Họ là chủ sở hữu?
step-allow = Họ có trong “Được sử dụng”?
step-no_match = Còn lại
outcome-passed = Không
outcome-skipped = Không xét tới
outcome-visible = Xem được
outcome-hidden = Bị ẩn
why-inactive = Tài khoản của họ đã ngừng hoạt động nên không quy tắc nào được xét.
why-missing = Tài nguyên không tồn tại, trông giống hệt như khi bị ẩn.
why-deny = Một quy tắc “Ẩn với” khớp, và nó được ưu tiên hơn tất cả.
why-org_wide = Tài nguyên được chia sẻ với mọi người và không bị ẩn với họ.
why-owner = Họ là chủ sở hữu và tài nguyên không bị ẩn với họ.
why-allow = Một quy tắc “Được sử dụng” khớp và tài nguyên không bị ẩn với họ.
why-no_match = Không có quy tắc nào cho họ xem.

lesson-lead = Sáu câu hỏi quyết định ai xem được gì, và câu đầu tiên có đáp án sẽ kết thúc việc kiểm tra. Hãy thử trên một công ty giả định, nơi Maya đã tạo trợ lý Quote Builder.
lesson-exists = Quote Builder tồn tại
lesson-maya = Sales · chủ sở hữu
lesson-linh = Sales
lesson-tom = Sales · Contractors
lesson-jonas = Engineering
lesson-alex = IT · quản trị viên
lesson-sam = Sales · bị tạm khóa

## Warnings and reasons

warning-hides_from_self = Thay đổi này ẩn tài nguyên với cả bạn. Sau khi lưu, bạn sẽ không mở được nữa.
warning-empty_group = { $name } chưa có thành viên nên hiện chưa ẩn với ai.
warning-binding_hidden = { $count } người dùng được trợ lý này không xem được “{ $name }” và sẽ không nhận được gì từ đó.
warning-binding_hidden_some = Một số người dùng được trợ lý này không xem được “{ $name }” và sẽ không nhận được gì từ đó.
reason-allow = Được chia sẻ với { $names }
audience-no-match = Không ai có tên đó xem được tài nguyên này.
playground-try = Thử một người, nhóm hoặc phòng ban
