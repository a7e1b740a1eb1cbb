## Saving a form

error-unanswered = Không kết nối được với Viewshed hoặc phản hồi bị mất, nên chưa rõ thay đổi đã được lưu hay chưa. Hãy thử lại: thao tác sẽ không bị thực hiện hai lần.
error-already_done = Lần gửi trước thực ra đã được lưu, nhưng chưa có những gì bạn sửa sau đó. Gửi lại sẽ tạo thêm một mục nữa.
error-secret_lost = Đã tạo xong, nhưng phản hồi chứa khóa bí mật bị mất. Hãy tạo cái mới, và thu hồi cái trước nếu nó có trong danh sách.
unanswered-discard = Lần lưu vừa rồi không có phản hồi, nên có thể thay đổi đã được lưu.
form-unchanged = Không có thay đổi nào để lưu
form-part-saved = Mới chỉ lưu được một phần. { $cause }
form-made-empty = Đã tạo, nhưng vẫn chưa có tệp. { $cause }
form-restored = Đã khôi phục những chỉnh sửa bạn chưa lưu.
form-discard = Bỏ các chỉnh sửa này

## A form that is out of date

outdated-title = Có người khác đã thay đổi mục này trong lúc bạn chỉnh sửa
outdated-kept = Chỉnh sửa của bạn chưa được lưu. Hãy xem lại rồi lưu lần nữa.
outdated-partly-kept = Một số chỉnh sửa của bạn chưa được lưu. Hãy xem lại rồi lưu lần nữa.
outdated-taken = Biểu mẫu đang hiện thay đổi của họ ở: { $fields }.
outdated-clash = Cả hai cùng sửa “{ $field }”. Nếu lưu, bạn sẽ thay thế bản sau đây của họ:
outdated-use-theirs = Dùng bản của họ
outdated-file = Nếu lưu, tệp của bạn sẽ thay thế những gì họ đã lưu.
outdated-blank = (trống)

## Files

file-unchoose = Không dùng tệp này
file-too-large = Tệp này vượt quá giới hạn { $most } MiB.
document-namesake = Chưa thêm: một tệp khác trong số này có cùng tên. Hãy đổi tên một tệp rồi thêm lại.
document-replaced = Đã thay thế, gồm { $count } đoạn
documents-filter = Lọc theo tên tệp
hits-more = Xem thêm kết quả
hits-cut = Đây là { $most } kết quả phù hợp nhất. Hãy thêm từ khóa để tìm kết quả khác.

## Questions before a save

setup-drop-instructions = Xóa phần hướng dẫn?
setup-drop-instructions-detail = Trợ lý chạy trên máy chủ của bạn không có phần hướng dẫn ở đây, nên khi lưu, phần này sẽ bị xóa. Nếu muốn giữ, hãy hủy và sao chép nó trước.
namesake-group = Đã có một nhóm tên là “{ $name }”
namesake-department = Đã có một phòng ban tên là “{ $name }”
namesake-role = Đã có một vai trò tên là “{ $name }”
namesake-detail = Hai mục sẽ trông giống nhau trong mọi danh sách, và những gì đặt cho mục này không áp dụng cho mục kia.
namesake-action = Vẫn dùng tên này
